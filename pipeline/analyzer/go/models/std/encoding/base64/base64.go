package base64

import "models/host"

var StdEncoding = &Encoding{}

type Encoding struct{}

func (*Encoding) EncodeToString(data []byte) string { return host.Base64(data) }
