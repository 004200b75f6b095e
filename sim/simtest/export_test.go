package simtest

// ForgetNotices has the next job show its notices, as the first of a command does.
func ForgetNotices() { notices.Forget() }
