package toolchain

import (
	"fmt"
	"strings"
	"unicode"
)

// ShellLine writes a command so that a POSIX shell reads the same words.
func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellWord(word)
	}
	return strings.Join(quoted, " ")
}

// shellWord uses double quotes, and opens them after a flag such as -I, because CMake reads no other form.
func shellWord(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+,-./:=@_%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	flag := ""
	if strings.HasPrefix(word, "-I") || strings.HasPrefix(word, "-L") {
		flag, word = word[:2], word[2:]
	}
	return flag + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "!", `"'!'"`).Replace(word) + `"`
}

const spaces = " \t\n\v\f\r"

// ShellWords splits text at spaces, except within single or double quotes. It expands nothing.
func ShellWords(text string) ([]string, error) { return splitWords(text, false) }

// splitWords gives a word whose quote is never closed, too.
func splitWords(text string, escapes bool) (words []string, err error) {
	for text = strings.TrimLeft(text, spaces); text != ""; text = strings.TrimLeft(text, spaces) {
		var word string
		word, text, err = CutWord(text, escapes)
		words = append(words, word)
	}
	return words, err
}

// CutWord reads up to a space outside quotes. With escapes, a backslash protects any byte, even between quotes.
func CutWord(text string, escapes bool) (word, rest string, err error) {
	var read []byte
	var quote byte
	for ; text != "" && (quote != 0 || strings.IndexByte(spaces, text[0]) < 0); text = text[1:] {
		switch c := text[0]; {
		case escapes && c == '\\' && len(text) > 1:
			text = text[1:]
			read = append(read, text[0])
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			read = append(read, c)
		}
	}
	if quote != 0 {
		err = fmt.Errorf("a %c is never closed", quote)
	}
	return string(read), text, err
}
