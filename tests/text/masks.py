from lightning_topics.text.noise.personal import personal_details, replaced


def masked(text):
    """With "[phone number]" and the like in place of its details."""
    details = personal_details(text)
    return replaced(text, details, [f"[{detail.kind}]" for detail in details])
