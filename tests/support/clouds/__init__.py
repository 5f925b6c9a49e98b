"""Claims on AWS, Azure and GCP, and what stands in for those clouds."""
