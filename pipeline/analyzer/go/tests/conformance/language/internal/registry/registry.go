package registry

var All = map[string]func() string{}

func Add(name string, fact func() string) { All[name] = fact }
