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

  // {carry, sum}
  function automatic logic [1:0] add3(input logic a, b, c);
    add3 = {a ^ b ? c : a, a ^ b ^ c};
  endfunction

  logic [12:0] wrong;
  logic [11:0] guess, trusted, other;
  logic [6:0]  odd;
  logic [5:0]  twos;
  logic [4:0]  step_q;
  logic        trust_data, last, two, four;

  // The halves take turns. Guess 12 is that the half has no error.
  assign last       = &step_q[4:3] && trust_data;
  assign trust_data = step_q[0];
  for (genvar i = 0; i < 12; i++) assign guess[i] = step_q[4:3] == 2'(i / 4)
      && step_q[2:1] == 2'(i);

  assign trusted = (trust_data ? word[23:12] : word[11:0]) ^ guess;
  assign other   = checks(trusted);
  assign wrong   = {step_q[4:3] != 2'b11, other ^ (trust_data ? word[11:0] : word[23:12])};
  assign data    = trust_data ? trusted : other;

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

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !out_valid || out_ready;
  assign step_clk = clk & step_en_l;
  always_ff @(posedge step_clk) step_q <= in_valid && !out_valid ? step_q + 5'd1 : 5'd0;
endmodule
