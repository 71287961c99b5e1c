package server

import (
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestAPolicyInUTF16IsKeptAsUTF8(t *testing.T) {
	const policy = "preset = 'jail' # café\r\n"
	c := newCrew(t)
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(policy)
		must(t, err)
		c.admin.do("PUT /api/policy", text).has("data.text", policy)
	}
}
