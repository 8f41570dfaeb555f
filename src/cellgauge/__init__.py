"""Reruns the IMAAE and scMultiGAN papers, and scores methods on what they were not shown."""
