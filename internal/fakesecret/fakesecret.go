// Package fakesecret builds secrets for tests at run time, so that no committed
// file looks as if it held one.
package fakesecret

import (
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"strconv"
)

// Alnum is the alphabet of placeholders.
const Alnum = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

var placeholder = regexp.MustCompile(`«([^«»]*):(\d{1,7})»`)

// Expand replaces each «prefix:N» in text with the prefix and N random letters
// and digits. Equal placeholders give equal secrets.
func Expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		parts := placeholder.FindStringSubmatch(match)
		n, _ := strconv.Atoi(parts[2]) // the pattern allows only a few digits
		seed := fnv.New64a()
		seed.Write([]byte(match))
		return parts[1] + Random(rand.New(rand.NewPCG(seed.Sum64(), 0)), Alnum, n)
	})
}

// Random returns n bytes drawn from alphabet.
func Random(source *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text)
}
