"""The agent skill, installed as `elbowroom.skills`. The MCP prompts are cut from the same text."""
