package main

import (
	"errors"
	"flag"
)

func init() {
	flagGroups = append(flagGroups, func(flags *flag.FlagSet, v *invocation) {
		flags.Func("memory-model", "give windows this `MODEL` of MPI's: unified (the default) or separate", func(model string) error {
			if model != "unified" && model != "separate" {
				return errors.New("the models are unified and separate")
			}
			v.config.Separate = model == "separate"
			return nil
		})
	})
}
