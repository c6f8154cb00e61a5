# Opens Kafka to sensors on other machines, with TLS and SASL. `make up PUBLIC_NAME=...` adds it.

services:
  kafka:
    environment:
      PUBLIC_NAME: ${PUBLIC_NAME:?the name by which remote sensors reach this machine}
    ports: ["9094:9094"]
    secrets: [certificate, key]
