# Stands for the services of cn-quickstart that the module refers to.
services:
  postgres: {image: postgres}
  pqs-app-provider: {image: pqs, profiles: [pqs-app-provider]}
