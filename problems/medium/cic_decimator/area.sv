// The same filter as a polyphase FIR: fourteen old bits and a table of weights feed one
// accumulator, in place of six wide registers and their adders. Its carries ripple.
module cic_decimator (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       pulse,
  output logic       out_valid,
  output logic [9:0] level
);
  localparam int N = 10;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] & q[i] | (p[i] ^ q[i]) & carry;
    end
  endfunction

  logic [7:0] recent_q;
  logic [5:0] older_q, newest, oldest, others;
  logic [2:0] phase_q;
  logic       primed_q, middle, last;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [7:0] recent_n_q;
  assign recent_q = ~recent_n_q;

  // The weights of three bits that lie eight apart. They add up to 64.
  always @* begin
    case (phase_q)
      3'd0:    {newest, oldest} = {6'd36, 6'd0};
      3'd1:    {newest, oldest} = {6'd28, 6'd0};
      3'd2:    {newest, oldest} = {6'd21, 6'd1};
      3'd3:    {newest, oldest} = {6'd15, 6'd3};
      3'd4:    {newest, oldest} = {6'd10, 6'd6};
      3'd5:    {newest, oldest} = {6'd6, 6'd10};
      3'd6:    {newest, oldest} = {6'd3, 6'd15};
      default: {newest, oldest} = {6'd1, 6'd21};
    endcase
  end

  // The old bits are not reset, but count as 0 for the first eight samples.
  assign middle = recent_q[7] && primed_q;
  assign last = older_q[5] && primed_q;
  // If the middle bit is 1, the term is 64 less the weights of the bits that are 0.
  assign others = 6'(add(10'(newest & {6{pulse != middle}}), 10'(oldest & {6{last != middle}}),
      1'b0));

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic sample_clk;
  assign sample_clk = clk || !(rst || in_valid);
  logic older_clk;
  assign older_clk = clk || !(in_valid && phase_q[2:1] != 2'd0);

  always_ff @(posedge clk) out_valid <= !rst && in_valid && &phase_q;
  always_ff @(posedge older_clk) older_q <= {older_q[4:0], middle};
  always_ff @(posedge sample_clk) begin
    recent_n_q <= ~{recent_q[6:0], pulse};
    primed_q   <= !rst && (primed_q || &phase_q);
    phase_q    <= rst ? 3'd0 : phase_q + 3'd1;
    level      <= add(phase_q == 3'd0 ? 10'd0 : {1'b0, level[8:0]}, {4'd0, others ^ {6{middle}}},
        middle);
  end
endmodule
