/** The files of a Llama with so many heads, whose weights are only a name. */
export function safetensorsModel(heads: number) {
  const config = {
    model_type: 'llama',
    num_hidden_layers: 16,
    hidden_size: heads * 128,
    intermediate_size: 8192,
    num_attention_heads: heads,
    num_key_value_heads: 8,
    vocab_size: 32_000,
    max_position_embeddings: 8192,
  };
  return { 'config.json': JSON.stringify(config), 'model.safetensors': 'weights' };
}
