package main

import "github.com/spf13/cobra"

func approvalsCommand() *cobra.Command { return &cobra.Command{Use: "approvals"} }
