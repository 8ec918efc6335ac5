"""Publishes decisions, faults and health to an MQTT broker."""
