"""Games and tensors on a GPU. Nothing here is imported until a call names a device."""
