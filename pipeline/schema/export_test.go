package schema

func Registered() []Tables { return registered }
