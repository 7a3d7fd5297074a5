"""What a method can declare that it trains on."""
