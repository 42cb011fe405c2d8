#!/usr/bin/env python
"""Django's commands, for development. `scripts/run` starts the product."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "playground.site.settings"
    execute_from_command_line(sys.argv)
