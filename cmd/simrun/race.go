package main

import "flag"

func init() {
	flagGroups = append(flagGroups, func(flags *flag.FlagSet, v *invocation) {
		flags.BoolVar(&v.config.Race, "race", false, "look for data races")
	})
}
