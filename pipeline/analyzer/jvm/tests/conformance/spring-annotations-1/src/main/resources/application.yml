spring:
  main:
    web-application-type: none
    banner-mode: "off"
  ai.mcp.server:
    stdio: true
    name: shop
    instructions: Ask about parcels.
logging.level.root: "off"
