// Of three errors, one half of the word has at most one. This guesses it, one guess a cycle,
// encodes that half again and counts the differences. The counter is the only state.
module golay_decoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] word,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [11:0] data,
  output logic [2:0]  errors
);
  // The product with the matrix, which is symmetric and its own inverse. Its rows share the partial
  // sums `s`, which halves the XORs.
  function automatic logic [11:0] checks(input logic [11:0] d);
    logic [16:0] s;
    s[0]  = d[0] ^ d[10];
    s[1]  = d[1] ^ d[7];
    s[2]  = d[3] ^ d[11];
    s[3]  = d[4] ^ d[5];
    s[4]  = d[2] ^ d[6];
    s[5]  = d[8] ^ d[9];
    s[6]  = d[1] ^ s[0];
    s[7]  = d[3] ^ d[7];
    s[8]  = d[0] ^ s[3];
    s[9]  = d[8] ^ s[0];
    s[10] = d[11] ^ s[8];
    s[11] = d[4] ^ s[6];
    s[12] = d[9] ^ s[0];
    s[13] = s[2] ^ s[5];
    s[14] = s[1] ^ s[13];
    s[15] = d[5] ^ s[12];
    s[16] = d[0] ^ s[4];

    checks[0]  = d[10] ^ s[3] ^ s[4] ^ s[14];
    checks[1]  = d[6] ^ s[1] ^ s[15];
    checks[2]  = d[6] ^ s[5] ^ s[10];
    checks[3]  = s[3] ^ s[7] ^ s[9];
    checks[4]  = d[4] ^ d[9] ^ s[7] ^ s[16];
    checks[5]  = d[1] ^ d[3] ^ d[5] ^ d[8] ^ s[16];
    checks[6]  = d[2] ^ s[1] ^ s[10];
    checks[7]  = d[6] ^ s[2] ^ s[11];
    checks[8]  = d[2] ^ s[2] ^ s[15];
    checks[9]  = d[2] ^ s[5] ^ s[11];
    checks[10] = d[0] ^ s[14];
    checks[11] = d[7] ^ d[11] ^ s[4] ^ s[9];
  endfunction

  // A shift register counts the guesses. It inverts as it shifts, so clearing is a NOR.
  function automatic logic [3:0] next(input logic [3:0] state);
    next = {~state[2:0], state[3] ^ state[2]};
  endfunction

  // Its first 13 states, from the right.
  localparam logic [51:0] Steps = 52'h36c174d9ba2e0;

  // One word or the other. With a line to bar each, a bit takes one small gate.
  function automatic logic [11:0] pick(input logic [1:0] barred, input logic [11:0] high, low);
    pick = (high | {12{barred[1]}}) & (low | {12{barred[0]}});
  endfunction

  // {carry, sum}
  function automatic logic [1:0] add3(input logic a, b, c);
    add3 = {(a || b) && (a == b || c), a ^ b ^ c};
  endfunction

  logic [12:0] wrong;
  logic [11:0] guess, trusted, other;
  logic [6:0]  odd;
  logic [5:0]  twos;
  logic [3:0]  step_q;
  logic [1:0]  barred;
  logic        trust_data_q, unchanged, searching, last, two, four;

  // The halves take turns, and 13 is odd, so each meets every guess. Guess 12 is that the half has
  // no error.
  for (genvar i = 0; i < 12; i++) assign guess[i] = step_q[3:2] == Steps[4*i+2+:2]
      && step_q[1:0] == Steps[4*i+:2];
  assign unchanged = step_q == Steps[48+:4];
  assign last      = unchanged && trust_data_q;
  assign barred    = ~{in_valid && trust_data_q, in_valid && !trust_data_q};
  assign searching = in_valid && !out_valid;

  assign trusted = pick(barred, word[23:12], word[11:0]) ^ guess;
  assign other   = checks(trusted);
  assign wrong   = {!unchanged, other ^ pick(barred, word[11:0], word[23:12])};
  assign data    = trust_data_q ? trusted : other;

  assign odd[0] = wrong[12];
  for (genvar i = 0; i < 6; i++) assign {twos[i], odd[i+1]} =
      add3(wrong[2*i], wrong[2*i+1], odd[i]);

  always @* begin
    {four, two} = 2'b00;
    for (int i = 0; i < 6; i++) {four, two} = {four || two && twos[i], two || twos[i]};
  end

  // A word of odd weight can always be corrected.
  assign errors    = {four, two && !four, odd[6]};
  assign out_valid = in_valid && (!four || last);
  assign in_ready  = out_valid && out_ready;

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    trust_data_q <= searching && !trust_data_q;
    step_q       <= searching && !unchanged ? next(step_q) : 4'd0;
  end
endmodule
