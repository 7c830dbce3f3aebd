// One quotient bit a cycle, after a cycle that clears the remainder. The source holds the operands,
// and the last step's result goes straight to the outputs, so few bits need a flop.
module divider (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] dividend,
  input  logic [15:0] divisor,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] quotient,
  output logic [15:0] remainder
);
  // A shift register that visits all 16 states. It inverts as it shifts, so clearing is a NOR.
  function automatic logic [3:0] next(input logic [3:0] state);
    next = {~state[2:0], state[3] ~^ (state[2] || (state[1] && !state[0]))};
  endfunction

  // bits[index], as a product of sums, which needs the smallest gates.
  function automatic logic pick(input logic [15:0] bits, input logic [3:0] index);
    pick = 1'b0;
    for (int i = 0; i < 4; i++) begin
      pick = pick || (index[3:2] == 2'(i) && &(bits[4*i+:4] | ~(4'd1 << index[1:0])));
    end
  endfunction

  logic [15:0] ordered, shifted, flips;
  logic [14:0] quotient_q, remainder_q;
  logic [3:0]  step_q, state;
  logic        busy_q, borrow, fits;

  assign out_valid = busy_q && step_q == 4'b0111;
  assign in_ready  = out_valid && out_ready;

  // Only wiring: each state of the step register gets its bit of the dividend.
  always @* begin
    ordered = 16'd0;
    state   = 4'd0;
    for (int i = 15; i >= 0; i--) begin
      ordered[state] = dividend[i];
      state          = next(state);
    end
  end

  assign shifted = {remainder_q, pick(ordered, step_q)};

  // `flips` marks the bits that the subtraction would change.
  always @* begin
    borrow = 1'b0;
    for (int i = 0; i < 16; i++) begin
      flips[i] = divisor[i] ^ borrow;
      borrow   = (divisor[i] && borrow) || ((divisor[i] || borrow) && !shifted[i]);
    end
  end

  logic [15:0] taken;

  assign fits      = busy_q && !borrow;
  assign taken     = flips & {16{fits}};
  assign remainder = ((shifted & {16{busy_q}}) | taken) & ~(shifted & taken);
  assign quotient  = {quotient_q, fits};

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    busy_q      <= in_valid && !out_valid;
    step_q      <= busy_q ? next(step_q) : 4'd0;
    quotient_q  <= quotient[14:0];
    remainder_q <= remainder[14:0];
  end
endmodule
