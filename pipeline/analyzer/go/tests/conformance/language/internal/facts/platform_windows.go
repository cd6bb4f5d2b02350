package facts

const platform = "windows"
