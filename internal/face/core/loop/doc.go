// Package loop proves that a native rank polls for ever: its registers and all its writable memory come back to the
// same state, and on the way no instruction, signal or other thread could have brought it news.
package loop
