package main

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"time"

	"go.uber.org/zap/zapcore"
)

func init() {
	flagGroups = append(flagGroups, func(flags *flag.FlagSet, v *invocation) {
		flags.BoolFunc("v", "log what simrun does, on standard error", func(value string) error {
			on, err := strconv.ParseBool(value)
			if v.spec.Log = nil; on {
				v.spec.Log = newLog()
			}
			return err
		})
	})
}

// newLog uses zap's core alone. Its root package brings net/http and with it the C library, which
// would slow every start.
func newLog() func(format string, args ...any) {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		TimeKey: "time", NameKey: "name", MessageKey: "message", ConsoleSeparator: " ",
		EncodeTime: zapcore.TimeEncoderOfLayout("15:04:05.000000"),
	})
	core := zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), zapcore.DebugLevel)
	return func(format string, args ...any) {
		entry := zapcore.Entry{Level: zapcore.DebugLevel, Time: time.Now(), LoggerName: "simrun", Message: fmt.Sprintf(format, args...)}
		_ = core.Write(entry, nil) // there is nowhere left to report a failure
	}
}
