"""The settings of VIME, TabNet and the transformers."""

import pytest

from sslbench.errors import UserError


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("vime_self", "corruption_rate", 1.5),
        ("vime_semi", "corruption_rate", -0.1),
        ("tabnet", "batch_size", 1),
        ("tabnet_self", "batch_size", 1),
        ("tabnet_self", "hidden_share", 1.0),
        ("tab_transformer", "attention_dropout", 1.0),
        ("ft_transformer", "feed_forward_dropout", -0.1),
    ],
)
def test_an_impossible_setting_is_refused_by_name(configs, name, setting, value):
    with pytest.raises(UserError, match=rf"method\.{setting} must be"):
        configs.method(name).changed({setting: value}).build()
