"""The message tree, the parameter form, presets and the main screen."""
