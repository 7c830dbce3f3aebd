// Successive approximation in the prediction register itself, in five cycles. The comparator sees
// the sample only while it is offered, and the index's adder sees the code only when it is
// complete. Each bit of the code has a clock gate of its own.
module adpcm_encoder (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  output logic               in_ready,
  input  logic signed [11:0] sample,
  output logic               out_valid,
  input  logic               out_ready,
  output logic [3:0]         code
);
  localparam int N = 13;
  // The step sizes, from entry 48 down.
  localparam logic [538:0] SIZES = {
    11'd1552, 11'd1411, 11'd1282, 11'd1166, 11'd1060, 11'd963, 11'd876, 11'd796, 11'd724,
    11'd658, 11'd598, 11'd544, 11'd494, 11'd449, 11'd408, 11'd371, 11'd337, 11'd307,
    11'd279, 11'd253, 11'd230, 11'd209, 11'd190, 11'd173, 11'd157, 11'd143, 11'd130,
    11'd118, 11'd107, 11'd97, 11'd88, 11'd80, 11'd73, 11'd66, 11'd60, 11'd55,
    11'd50, 11'd45, 11'd41, 11'd37, 11'd34, 11'd31, 11'd28, 11'd25, 11'd23,
    11'd21, 11'd19, 11'd17, 11'd16
  };

  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] & q[i] | (p[i] | q[i]) & carry;
    end
  endfunction

  logic [12:0] trial, wins, holds;
  logic [11:0] predicted_q, held;
  logic [10:0] size, part;
  logic [6:0]  index;
  logic [5:0]  index_q;
  logic [2:0]  step_q, bits_l;  // the steps are in Gray code
  logic        clear, first, above, keep, negative_q;

  // The table, as a tree of multiplexers on the bits of the index.
  logic [527:0] entries;
  always @* begin
    entries = SIZES[527:0];
    for (int k = 0; k < 3; k++)
      for (int i = 0; i < 24 >> k; i++) entries[11*i+:11] = index_q[k] ? entries[22*i+11+:11] :
          entries[22*i+:11];
    size = SIZES[528+:11] & {11{&index_q[5:4]}};
    for (int i = 0; i < 6; i++) size |= entries[11*i+:11] & {11{index_q[5:3] == 3'(i)}};
  end

  // Step 0 finds the sign, 1, 3 and 2 try the size and its halves, and 4 adds the eighth.
  assign out_valid = step_q[2];
  assign in_ready = out_valid && out_ready;
  assign clear = rst || in_ready;
  assign first = step_q == 3'd0;
  assign held = in_valid ? sample : predicted_q;

  assign part = size & {11{step_q[1:0] == 2'd1}} | size >> 1 & {11{&step_q[1:0]}} |
      size >> 2 & {11{step_q[1:0] == 2'd2}} | size >> 3 & {11{out_valid}};

  // Going down, the carries are borrows. So they stay low above the part, whatever the sign.
  logic [12:0] from, by;
  logic        carry;
  assign from = {predicted_q[11], predicted_q};
  assign by   = 13'(part);
  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 13; i++) begin
      trial[i] = from[i] ^ by[i] ^ carry;
      carry    = by[i] && carry || (by[i] || carry) && from[i] != negative_q;
    end
  end

  // Whether the trial is above the sample, or equal to it when going down. This is Ling's form.
  assign wins = {!trial[12] && held[11], trial[11:0] & ~held};
  assign holds = {!trial[12] || held[11], trial[11:0] | ~held};
  always @* begin
    above = holds[0] && (wins[0] || negative_q && !first);
    for (int i = 1; i < 13; i += 2) above =
        &holds[i+:2] && (wins[i] || i > 1 && wins[i-1] || above);
    above |= wins[12];
  end
  assign keep = above == negative_q;
  logic [2:0] bits;
  assign bits = out_valid ? bits_l : 3'd0;
  assign index = 7'(add(13'(index_q), bits[2] ? 13'({bits[1:0], 1'b1}) : 13'h7f, bits[2]));
  assign code = {negative_q, bits_l};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic step_clk;
  assign step_clk = clk || !(clear || in_valid && !out_valid);
  logic predicted_en, predicted_clk;
  always_latch if (!step_clk) predicted_en = clear || !first && keep;
  assign predicted_clk = step_clk & predicted_en;
  logic index_clk;
  assign index_clk = step_clk || !clear;

  always_ff @(posedge step_clk)
    step_q <= clear ? 3'd0 : {step_q[1:0] == 2'd2, step_q[0], !step_q[1]};

  // Each bit of the code is clocked only in its own step.
  logic sign_clk;
  assign sign_clk = step_clk || !first;
  always_ff @(posedge sign_clk) negative_q <= above;
  for (genvar i = 0; i < 3; i++) begin : g_bit
    logic open, bit_l;
    assign open = !step_clk && step_q[1:0] == (i == 2 ? 2'd1 : i == 1 ? 2'd3 : 2'd2);
    always_latch if (open) bit_l = keep;
    assign bits_l[i] = bit_l;
  end

  always_ff @(posedge predicted_clk)
    predicted_q <= {!rst && trial[12], trial[10:0] & {11{!rst && !(trial[12] && !trial[11])}} |
        {11{!rst && !trial[12] && trial[11]}}};
  always_ff @(posedge index_clk) index_q <= rst || index[6] ? 6'd0 : &index[5:4] ? 6'd48 :
      index[5:0];
endmodule
