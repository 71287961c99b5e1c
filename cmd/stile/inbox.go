package main

import "github.com/spf13/cobra"

func inboxCommand() *cobra.Command { return &cobra.Command{Use: "inbox"} }
