// Matches a quarter of the year against the 30 multiples of 25 that are not leap years. They share
// three decoders, and are grouped by one of the fields, which costs more gates than a division.
module leap_year (
  input  logic [11:0] year,
  output logic        leap
);
  logic [9:0]  quarter;
  logic [15:0] high;
  logic [7:0]  middle, low;
  logic [15:0]  fits;
  logic        fourth;
  assign fourth  = year[1:0] == 2'd0;
  assign quarter = {fourth && |year[3:2] ? year[11:4] : 8'd0, fourth ? year[3:2] : 2'd0};

  for (genvar i = 0; i < 16; i++) assign high[i] = quarter[9:6] == 4'(i);
  for (genvar i = 0; i < 8; i++) assign middle[i] = quarter[5:3] == 3'(i);
  for (genvar i = 0; i < 8; i++) assign low[i] = quarter[2:0] == 3'(i);

  always @* begin
    fits = '0;
    for (int n = 25; n < 1000; n += 25) begin
      if (n % 4 != 0) fits[n/64] = fits[n/64] || low[n%8] && middle[n/8%8];
    end
  end

  assign leap = fourth && (fits & high) == '0;
endmodule
