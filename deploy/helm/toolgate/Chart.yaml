apiVersion: v2
name: toolgate
description: A self-hosted MCP gateway, as identical nodes on one PostgreSQL database
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
