// No registers. The rank is in unary, so passing a one is a shift, and a row of gates that seldom
// glitch. The inputs are held at zero between offers. The path is long.
module nth_set_bit (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] word,
  input  logic [3:0]  rank,
  output logic        out_valid,
  input  logic        out_ready,
  output logic        found,
  output logic [3:0]  place
);
  logic [16:0] more, beyond;
  logic [15:0] ones;
  logic [3:0]  wanted;

  assign ones   = word | {16{!in_valid}};
  assign wanted = rank & {4{in_valid}};

  // more[k] says that k or more ones are still to be passed.
  always @* begin
    for (int k = 0; k <= 16; k++) more[k] = 5'(wanted) >= 5'(k);
    for (int i = 0; i < 16; i++) begin
      beyond[i] = more[0];
      more      = (more >> 1) | (more & {17{!ones[i]}});
    end
    beyond[16] = more[0];
  end

  assign found = !beyond[16];
  assign place = {beyond[8], beyond[12] || (beyond[4] && !beyond[8]),
                  |(beyond & ~(beyond >> 2) & 17'h4444), |(beyond & ~(beyond >> 1) & 17'haaaa)};

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
