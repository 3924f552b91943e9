services:
  bot:
    build: .
    restart: unless-stopped
    init: true
    stop_grace_period: 40s
    env_file: [{ path: .env, required: false }]
    volumes:
      - data:/app/data
      - ./config:/app/config:ro

volumes:
  data:
