"""TextGrad variables with their gradients. It calls no language model. Writes textgrad.png."""

import textgrad as tg

import opweave

system = tg.Variable(
    "You are a careful tutor. Put the final number between <answer> tags & show each step that leads to it.",
    role_description="system prompt",
)
question = tg.Variable("Is 3 < 5 && 5 > 4?", requires_grad=False, role_description="question")
prompt = tg.sum([system, question])
prompt.set_role_description("full prompt")
system.gradients.add(
    tg.Variable("Say what to do if the answer is not a number.", role_description="feedback")
)

opweave.textgrad.generate_graph(prompt, print_gradients=True).render("textgrad.png")
