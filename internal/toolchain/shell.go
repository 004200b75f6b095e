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

// ShellWords splits text at spaces, except within single or double quotes. It expands nothing.
func ShellWords(text string) ([]string, error) {
	var words []string
	var quote rune
	inWord := false
	for _, r := range text {
		if quote == 0 && unicode.IsSpace(r) {
			inWord = false
			continue
		}
		if !inWord {
			words, inWord = append(words, ""), true
		}
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		default:
			words[len(words)-1] += string(r)
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is never closed", quote)
	}
	return words, nil
}
