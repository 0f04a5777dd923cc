_target_: scripted.Scripted
shrink: 1.0

search_space:
  shrink: [-1.0, 1.0]
