package printable

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestString(t *testing.T) {
	assert.Equal(t, `Zoë 中文 \u001b[2J\u000a\u202e\u009b\u3164\udb40\udc41`, String("Zoë 中文 \x1b[2J\n\u202e\u009b\u3164\U000e0041"))
}
