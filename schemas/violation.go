package schemas

import (
	"fmt"
	"slices"

	"github.com/sovereignty-go/protocol/sovereignty/redact"
)

// Code is the stable name of a broken rule. SPEC.md lists every code.
type Code string

// Codes for input that is not a JSON document.
const (
	CodeUnreadable       Code = "unreadable"
	CodeEmpty            Code = "empty"
	CodeSyntax           Code = "syntax"
	CodeTruncated        Code = "truncated"
	CodeInvalidUTF8      Code = "invalid_utf8"
	CodeDuplicateMember  Code = "duplicate_member"
	CodeTooDeep          Code = "too_deep"
	CodeTooLarge         Code = "too_large"
	CodeNumberOutOfRange Code = "number_out_of_range"
)

// Codes for a document that breaks its schema. A schema can also give one of
// its rules a code, in a $comment of the form "code: message".
const (
	CodeUnknownSchema Code = "unknown_schema"
	CodeWrongType     Code = "wrong_type"
	CodeMissingMember Code = "missing_member"
	CodeUnknownMember Code = "unknown_member"
	CodeInvalidValue  Code = "invalid_value"
	CodeInvalidFormat Code = "invalid_format"
	CodeOutOfRange    Code = "out_of_range"
	CodeDuplicateItem Code = "duplicate_item"
	CodeTooMany       Code = "too_many_violations"
)

// MaxViolations is how many violations are listed for one document. A further
// one, with [CodeTooMany], says that the list was cut.
const MaxViolations = 1000

var tooMany = Violation{Code: CodeTooMany, Message: "there are more violations than can be listed"}

// Violation is one broken rule. It repeats no value from the document, and
// member names in it are redacted.
type Violation struct {
	Pointer string `json:"pointer"` // RFC 6901; "" is the whole document
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Offset  int    `json:"-"` // where the place starts in the document, in bytes
}

func (v Violation) Error() string { return v.Message }

// Violations is the error for a document that breaks rules. Get it with
// errors.As.
type Violations []Violation

// Error returns the first violation's message and a count of the others.
func (vs Violations) Error() string {
	switch len(vs) {
	case 0:
		return "no violations"
	case 1:
		return vs[0].Message
	}
	return fmt.Sprintf("%s (and %d more)", vs[0].Message, len(vs)-1)
}

// Err returns the list as an error, or nil if it is empty.
func (vs Violations) Err() error {
	if len(vs) == 0 {
		return nil
	}
	return vs
}

// Has reports whether a violation has this code.
func (vs Violations) Has(code Code) bool {
	return slices.ContainsFunc(vs, func(v Violation) bool { return v.Code == code })
}

// Add records that the value at breaks a rule. The message is the value's
// place followed by predicate, such as "must be positive".
func (vs *Violations) Add(at Value, code Code, predicate string) {
	if !vs.full() {
		vs.AddPointer(redact.Pointer(at.Path()), at.NameOffset(), code, predicate)
	}
}

// AddPointer is Add for a place given as a pointer that is safe to show.
func (vs *Violations) AddPointer(pointer string, offset int, code Code, predicate string) {
	subject := "the document"
	if len(pointer) > 1 {
		subject = pointer[1:]
	}
	vs.Append(Violation{Pointer: pointer, Code: code, Message: subject + " " + predicate, Offset: offset})
}

// Append adds violations to the list, up to [MaxViolations].
func (vs *Violations) Append(more ...Violation) {
	for _, v := range more {
		switch {
		case vs.full():
			return
		case len(*vs) == MaxViolations:
			v = tooMany
		}
		*vs = append(*vs, v)
	}
}

func (vs Violations) full() bool { return len(vs) > MaxViolations }
