"""What people have said: what it adds up to, where it contradicts itself, and who to trust."""
