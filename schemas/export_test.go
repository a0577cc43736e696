package schemas

// Verdicts returns the fast path's verdict (-1, 0 or 1) and the library's.
func Verdicts(name Name, doc Value) (fast int, library bool) {
	return verdicts(compiled()[name](), doc)
}

func VerdictsUnder(source string, doc Value) (fast int, library bool) {
	s, err := compile("test", []byte(source))
	if err != nil {
		panic(err)
	}
	return verdicts(s, doc)
}

func verdicts(s *schema, doc Value) (int, bool) {
	return int(s.root.judge(doc)), s.root.Validate(new(explainer).instance(nil, doc)) == nil
}
