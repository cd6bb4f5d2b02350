module models

go 1.24
