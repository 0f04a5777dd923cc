defaults:
  - blend
  - _self_

uses_unlabeled: false
control: null
