name: fine-tune
team: discovery
user: ci-bot
gpus: 8
image: registry.example.com/train:1.4
command: [python, train.py, --epochs=3]
hours: 12
