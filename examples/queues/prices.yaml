currency: USD
default: 2.50
