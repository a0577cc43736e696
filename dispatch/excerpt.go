package dispatch

// Excerpt makes other people's text fit for a report: redacted, on one line, and
// cut to the bound of an audit row.
func Excerpt(text string) string { return bounded(text) }

// Redact applies today's redaction to a row that an earlier version, or another
// program, may have written. The caller is an identity, and stays as it is.
func (e *Event) Redact() {
	for _, text := range []*string{&e.Target, &e.Skill, &e.Intent, &e.Effect, &e.Message, &e.Prediction.Target} {
		*text = bounded(*text)
	}
	for i := range e.Tools {
		e.Tools[i].Kind, e.Tools[i].Title = bounded(e.Tools[i].Kind), bounded(e.Tools[i].Title)
	}
}
