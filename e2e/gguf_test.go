//go:build e2e

package e2e

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
)

// tinyTemplate lays out a chat with tools in the manner that llama.cpp can find a tool call in.
const tinyTemplate = `{% for m in messages %}<|{{ m.role }}|>{{ m.content or '' }}` +
	`{% if loop.first and tools %}{{ tools | tojson }}{% endif %}` +
	`{% for c in m.tool_calls or [] %}<call>{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}</call>{% endfor %}` +
	`</s>{% endfor %}{% if add_generation_prompt %}<|assistant|>{% endif %}`

// tinyModel returns a GGUF file of one Llama block with random weights, whose tokens are single characters.
func tinyModel() []byte {
	const width, plain, unknown, control, whole, raw = 64, 1, 2, 3, 4, 6
	tokens, kinds := []string{"<unk>", "<s>", "</s>", "<call>"}, []uint32{unknown, control, control, whole}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, raw)
	}
	tokens, kinds = append(tokens, "▁"), append(kinds, plain)
	for c := '!'; c <= '~'; c++ {
		tokens, kinds = append(tokens, string(c)), append(kinds, plain)
	}

	var g gguf
	g.text("general.architecture", "llama")
	g.number("llama.context_length", 16384)
	g.number("llama.embedding_length", width)
	g.number("llama.feed_forward_length", width)
	g.number("llama.block_count", 1)
	g.number("llama.attention.head_count", 1)
	g.key("llama.attention.layer_norm_rms_epsilon", ggufFloat).u32(math.Float32bits(1e-5))
	g.text("tokenizer.ggml.model", "llama")
	g.text("tokenizer.chat_template", tinyTemplate)
	g.key("tokenizer.ggml.tokens", ggufArray).u32(ggufString).u64(len(tokens))
	for _, token := range tokens {
		g.head.text(token)
	}
	g.key("tokenizer.ggml.token_type", ggufArray).u32(ggufInt).u64(len(kinds))
	for _, kind := range kinds {
		g.head.u32(kind)
	}

	// Every token has a large first feature, which gives the model three leanings that keep it from rambling. Most of all it
	// wants to stop, which only a forced call prevents; then to open a call; then to close a string.
	g.random = rand.New(rand.NewPCG(1, 1))
	leaning := map[string]float32{"</s>": 4, "<call>": 3, `"`: 1}
	g.tensor("token_embd", func(int) float32 { return 8 }, width, len(tokens))
	g.tensor("output_norm", func(int) float32 { return 1 }, width)
	g.tensor("output", func(row int) float32 { return leaning[tokens[row]] }, width, len(tokens))
	for _, name := range []string{"attn_norm", "ffn_norm"} {
		g.tensor("blk.0."+name, nil, width)
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		g.tensor("blk.0."+name, nil, width, width)
	}
	return g.file()
}

// The types of GGUF's values.
const (
	ggufUint   = 4
	ggufInt    = 5
	ggufFloat  = 6
	ggufString = 8
	ggufArray  = 9
)

// A gguf is a model file in the making. All its keys must come before its tensors.
type gguf struct {
	keys, tensors int
	head, weights packed
	random        *rand.Rand
}

func (g *gguf) key(name string, kind uint32) *packed {
	g.keys++
	return g.head.text(name).u32(kind)
}

func (g *gguf) text(name, value string)          { g.key(name, ggufString).text(value) }
func (g *gguf) number(name string, value uint32) { g.key(name, ggufUint).u32(value) }

// tensor adds random weights. If first is set, it gives the first weight of each row.
func (g *gguf) tensor(name string, first func(row int) float32, shape ...int) {
	const float32s = 0
	g.tensors++
	g.head.text(name + ".weight").u32(uint32(len(shape)))
	size := 1
	for _, length := range shape {
		g.head.u64(length)
		size *= length
	}
	g.head.u32(float32s).u64(len(g.weights))
	for i := range size {
		weight := float32(g.random.NormFloat64() / 10)
		if first != nil && i%shape[0] == 0 {
			weight = first(i / shape[0])
		}
		g.weights.u32(math.Float32bits(weight))
	}
}

func (g *gguf) file() []byte {
	const version, alignment = 3, 32
	file := packed("GGUF")
	file = append(*file.u32(version).u64(g.tensors).u64(g.keys), g.head...)
	file = append(file, make([]byte, -len(file)&(alignment-1))...)
	return append(file, g.weights...)
}

type packed []byte

func (p *packed) u32(n uint32) *packed {
	*p = binary.LittleEndian.AppendUint32(*p, n)
	return p
}

func (p *packed) u64(n int) *packed {
	*p = binary.LittleEndian.AppendUint64(*p, uint64(n))
	return p
}

func (p *packed) text(s string) *packed {
	*p = append(*p.u64(len(s)), s...)
	return p
}
