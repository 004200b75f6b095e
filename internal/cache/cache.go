// Package cache says where simrun keeps its builds and saved schedules.
package cache

import (
	"os"
	"path/filepath"
)

// Variable names the environment variable that moves the cache.
const Variable = "SIMRUN_CACHE"

// homeless stands for the cache folder of a user who has none. Nothing can be made below it, so only
// what needs the cache fails.
const homeless = os.DevNull + "/no-home"

// Folder gives the cache's path, which may be relative and need not exist.
func Folder() string {
	if folder := os.Getenv(Variable); folder != "" {
		return folder
	}
	user, err := os.UserCacheDir()
	if err != nil {
		user = homeless
	}
	return filepath.Join(user, "simrun")
}
