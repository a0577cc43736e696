package vectors

import (
	"math/rand/v2"
	"regexp"
	"strconv"
)

// Expand replaces each «prefix:N» with the prefix and N random letters and digits.
func Expand(text string) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	placeholder := regexp.MustCompile(`«([^«»]*):(\d+)»`)
	random := rand.New(rand.NewPCG(1, 1))
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		parts := placeholder.FindStringSubmatch(match)
		secret := []byte(parts[1])
		length, _ := strconv.Atoi(parts[2])
		for range length {
			secret = append(secret, alphabet[random.IntN(len(alphabet))])
		}
		return string(secret)
	})
}
