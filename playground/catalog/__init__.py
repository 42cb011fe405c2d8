"""What each provider, format and model accepts. No code here or elsewhere tests a provider's or a model's name."""
