"""Write the models' references in fixtures/: generated pictures and texts, and what transformers makes of them.

    python benchmarks/model_fixture.py FOLDER SMALL_FOLDER

Needs torch, transformers and sentencepiece, and not PIBE. The folders hold SigLIP and DINOv2 as published.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from transformers import Dinov2Model, SiglipModel, SiglipProcessor

TEXTS = [
    "dog",
    "A red circle",
    "Grandma's 80th birthday cake!",
    "  screenshot of\ta chat\n",
    "café crème / pâtisserie",
    "two people hiking on a foggy mountain ridge at dawn with a small brown dog",
    "a sign that says 猫",
]


def pictures():
    circle = Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(circle).circle((160, 120), 90, "red")
    house = Image.new("RGB", (400, 300), "skyblue")
    draw = ImageDraw.Draw(house)
    draw.rectangle((0, 230, 400, 300), "green")
    draw.rectangle((120, 140, 280, 250), "tan")
    draw.polygon([(100, 140), (200, 60), (300, 140)], "brown")
    draw.rectangle((185, 190, 215, 250), "black")
    draw.circle((350, 45), 25, "yellow")
    receipt = Image.new("RGB", (200, 330), "ivory")
    lines = "CORNER SHOP\nRECEIPT\n\nBread    2.40\nSoap     1.15\nTea       3.80\n\nTOTAL   7.35\n\nThank you"
    ImageDraw.Draw(receipt).text((25, 25), lines, "black", font_size=22)
    fractal = Image.effect_mandelbrot((150, 120), (-2, -1.2, 1, 1.2), 60).convert("RGB")
    return {"circle": circle, "house": house, "receipt": receipt, "fractal": fractal}


def siglip(folder):
    model, processor = SiglipModel.from_pretrained(folder), SiglipProcessor.from_pretrained(folder)
    images = pictures()
    inputs = processor(text=TEXTS, images=list(images.values()), padding="max_length", return_tensors="pt")
    with torch.inference_mode():
        outputs = model(**inputs)
    np.savez_compressed(
        Path(__file__).parents[1] / "fixtures" / "siglip_reference.npz",
        names=list(images),
        image_vectors=outputs.image_embeds.numpy(),
        texts=TEXTS,
        tokens=inputs.input_ids.numpy(),
        text_vectors=outputs.text_embeds.numpy(),
        **{name: np.asarray(image) for name, image in images.items()},
    )


def dinov2(folder):
    squares = [np.asarray(image.resize((98, 98), Image.Resampling.BICUBIC)) for image in pictures().values()]
    pixels = (np.array(squares) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        tokens = Dinov2Model.from_pretrained(folder)(torch.tensor(pixels).permute(0, 3, 1, 2).float()).last_hidden_state
    halves = torch.nn.functional.normalize(torch.stack([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1), dim=2)
    np.save(Path(__file__).parents[1] / "fixtures" / "dinov2_reference.npy", halves.flatten(1).numpy())


if __name__ == "__main__":
    siglip(sys.argv[1])
    dinov2(sys.argv[2])
