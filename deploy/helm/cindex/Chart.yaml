apiVersion: v2
name: cindex
description: Typed, queryable tables inside a Canton PQS database
type: application
version: 0.1.0
kubeVersion: ">=1.25.0-0"
