"""Decides which tracks become alerts. It only reads results, and never changes them."""

from irst_ros.alerting.alerts import Alerts, Change, Event

__all__ = ["Alerts", "Change", "Event"]
