// One quotient bit a cycle, with the operands held by the source. A long divisor gives a short
// quotient, so the quotient and the remainder share one register, at the price of masks.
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

  logic [15:0] ordered, shifted, flips, taken, shared_n_q, spare, reversed, rest;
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

  // The remainder fills as many low bits as the divisor has. The quotient enters from the top.
  always @* begin
    spare     = '0;
    spare[15] = !divisor[15];
    for (int i = 14; i > 0; i--) spare[i] = spare[i+1] && !divisor[i];
    spare[15] = 1'b1;  // only the last remainder, which is not stored, can reach this bit
  end

  assign rest     = ~shared_n_q & ~spare;
  assign reversed = ~shared_n_q & ~rest;
  assign shifted  = {rest[14:0], pick(ordered, step_q)};
  for (genvar i = 1; i < 16; i++) assign quotient[i] = reversed[16-i];

  // `flips` marks the bits that the subtraction would change.
  always @* begin
    borrow = 1'b0;
    for (int i = 0; i < 16; i++) begin
      flips[i] = divisor[i] ^ borrow;
      borrow   = (divisor[i] && borrow) || ((divisor[i] || borrow) && !shifted[i]);
    end
  end

  assign fits        = !borrow;
  assign taken       = flips & {16{fits}};
  assign remainder   = shifted ^ taken;
  assign quotient[0] = fits;

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    busy_q     <= in_valid && !out_valid;
    step_q     <= busy_q ? next(step_q) : 4'd0;
    shared_n_q <= busy_q ? ~{fits, remainder[14:0] | reversed[15:1]} : '1;
  end
endmodule
