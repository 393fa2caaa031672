# yaml-language-server: $schema=docs/agents.config.schema.json
# Copy this to agents.config.yaml and keep the backends that you have. Changes apply as you save.
# Without any backends, model servers on their usual ports are found by themselves.
# Keys belong in .env. docs/configuration.md lists every setting.

backends:
  ollama:
    type: ollama
    baseUrl: http://127.0.0.1:11434
    model: llama3.2
    contextTokens: 16384

  llamacpp:
    type: llamacpp
    baseUrl: http://127.0.0.1:8080/v1
    model: local-gguf

  vllm:
    type: vllm
    baseUrl: http://127.0.0.1:8000/v1
    model: Qwen/Qwen2.5-7B-Instruct

  lmstudio:
    type: openai
    baseUrl: http://127.0.0.1:1234/v1
    model: qwen2.5-7b-instruct
    local: true

  openai:
    type: openai
    model: gpt-4.1
    apiKeyEnv: OPENAI_API_KEY

  groq:
    type: openai
    baseUrl: https://api.groq.com/openai/v1
    model: llama-3.3-70b-versatile
    apiKeyEnv: GROQ_API_KEY

# Who debates, and who writes the answer. Unset, every ready backend has a seat.
# debate:
#   seats: [ollama, llamacpp, groq]
#   closer: groq
